CREATE VIEW pattern_daily AS
WITH units AS (
    SELECT
        pattern_id,
        agent,
        day,
        item_type = 'trial' AS is_case,
        bool_or(item_type = 'signal') AS is_reported,
        store.person(user_id, unit_id) AS person,
        store.kinds_among(kind) AS kinds
    FROM store.dated_members
    WHERE pattern_id IS NOT NULL
    GROUP BY pattern_id, agent, day, is_case, unit_id
)

SELECT
    pattern_id,
    agent,
    day,
    count(*) FILTER (is_reported) AS conversations,
    count(DISTINCT person) FILTER (is_reported) AS users,
    count(*) FILTER (is_case) AS cases,
    unnest(store.counts_by_kind(kinds)),
    count(*) FILTER (is_case) AS eval_failure,
    count(*) FILTER (NOT is_case AND NOT is_reported) AS detected
FROM units
GROUP BY pattern_id, agent, day;
COMMENT ON VIEW pattern_daily IS 'One row is a day on which a pattern had members, by event time and today''s grouping. A conversation can count under several kinds and on several days.';
COMMENT ON COLUMN pattern_daily.pattern_id IS 'The pattern.';
COMMENT ON COLUMN pattern_daily.comment IS 'Conversations with a comment.';
COMMENT ON COLUMN pattern_daily.eval_failure IS 'The same as cases, under the name of its kind.';
COMMENT ON COLUMN pattern_daily.detected IS 'Conversations with a finding in the pattern, and no signal in it that day.';
