-- The counts of the patterns view, which are those of the last run, cut at another moment.
WITH units AS (
    SELECT
        pattern_id,
        item_type = 'trial' AS is_case,
        bool_or(item_type = 'signal') AS is_reported,
        min(occurred_at) AS first_seen,
        max(occurred_at) AS last_seen,
        store.kinds_among(kind) AS kinds,
        hash(store.person(user_id, unit_id)) AS person,
        bool_or(item_type = 'finding' AND occurred_at > $week_start) AS found_this_week,
        bool_or(item_type = 'signal' AND occurred_at > $week_start) AS this_week,
        bool_or(item_type = 'signal' AND occurred_at > $last_week_start AND occurred_at <= $week_start) AS last_week
    FROM store.members
    WHERE agent = $agent AND pattern_id IS NOT NULL AND occurred_at <= $as_of
    GROUP BY pattern_id, is_case, hash(unit_id)
)

SELECT
    pattern_id,
    min(first_seen) AS first_seen,
    max(last_seen) AS last_seen,
    count(*) FILTER (is_reported) AS conversations,
    count(DISTINCT person) FILTER (is_reported) AS users,
    count(*) FILTER (is_case) AS cases,
    unnest(store.counts_by_kind(kinds)),
    count(*) FILTER (this_week) AS this_week,
    count(*) FILTER (last_week) AS last_week,
    count(*) FILTER (NOT is_case AND NOT is_reported) AS detected,
    count(*) FILTER (found_this_week AND NOT is_reported) AS detected_this_week,
    NULL AS trend
FROM units
GROUP BY pattern_id
