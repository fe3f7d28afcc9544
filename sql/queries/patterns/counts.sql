-- The size of each of an agent's patterns. Grouping twice is much quicker than many distinct counts.
WITH own AS NOT MATERIALIZED (
    SELECT pattern_id, item_id, item_type, kind, occurred_at, unit_id, user_id, symptom
    FROM store.members
    WHERE agent = $agent AND pattern_id IS NOT NULL
),

units AS (
    SELECT
        pattern_id,
        item_type = 'trial' AS is_case,
        bool_or(item_type = 'signal') AS is_reported,
        bool_or(list_contains($harmful, symptom)) AS is_harmful,
        min(occurred_at) AS first_seen,
        max(occurred_at) AS last_seen,
        store.kinds_among(kind) AS kinds,
        bool_or(item_type = 'finding' AND occurred_at > $week_start AND occurred_at <= $week_end) AS found_this_week,
        bool_or(item_type = 'signal' AND occurred_at > $week_start AND occurred_at <= $week_end) AS this_week,
        bool_or(item_type = 'signal' AND occurred_at > $last_week_start AND occurred_at <= $week_start) AS last_week,
        hash(store.person(user_id, unit_id)) AS person,
        max(CASE WHEN occurred_at > $recent_start THEN CASE kind
            WHEN 'thumbs_down' THEN $thumbs_down
            WHEN 'escalation' THEN $escalation
            WHEN 'override' THEN $override
            WHEN 'ticket' THEN $ticket
            WHEN 'comment' THEN $comment
        END END) AS points,
        bool_or(item_type = 'finding' AND occurred_at > $recent_start) AS is_found_lately
    FROM own
    GROUP BY pattern_id, is_case, hash(unit_id)
),

sizes AS (
    SELECT
        pattern_id,
        min(first_seen) AS first_seen,
        max(last_seen) AS last_seen,
        count(*) FILTER (is_reported) AS conversations,
        count(*) FILTER (NOT is_case AND NOT is_reported) AS detected,
        count(*) FILTER (found_this_week AND NOT is_reported) AS detected_this_week,
        count(*) FILTER (is_found_lately AND NOT is_reported) AS recent_detected,
        -- A user who meets it in many conversations counts once.
        round($finding * count(DISTINCT person) FILTER (is_found_lately AND NOT is_reported), 2) AS detected_points,
        2 * count(*) FILTER (is_harmful) > count(*) AS is_harmful,
        count(*) FILTER (is_case) AS cases,
        unnest(store.counts_by_kind(kinds)),
        count(*) FILTER (this_week) AS this_week,
        count(*) FILTER (last_week) AS last_week
    FROM units
    GROUP BY pattern_id
),

people AS (SELECT pattern_id, max(points) AS points FROM units WHERE is_reported GROUP BY pattern_id, person),

users AS (
    SELECT pattern_id, count(*) AS users, count(points) AS recent_users, round(sum(points), 2) AS user_points
    FROM people
    GROUP BY pattern_id
),

designed AS (
    SELECT pattern_id, count(DISTINCT unit_id) AS designed
    FROM own SEMI JOIN store.designed_signals USING (item_id)
    WHERE kind = 'escalation'
    GROUP BY pattern_id
),

matched AS (
    SELECT
        living.living_id AS pattern_id,
        count(DISTINCT unit_id) FILTER (is_failing) AS failing_cases,
        count(DISTINCT unit_id) FILTER (NOT is_failing) AS passing_cases,
        count(DISTINCT unit_id) FILTER (item_type = 'signal') AS thumbs_up
    FROM store.subject_matches
    JOIN store.living_patterns AS living USING (pattern_id)
    WHERE agent = $agent
    GROUP BY ALL
)

SELECT
    sizes.*,
    issued.agent,
    issued.cause,
    coalesce(COLUMNS(['users', 'recent_users', 'user_points', 'designed', 'failing_cases', 'passing_cases', 'thumbs_up']), 0)
FROM sizes
JOIN store.patterns AS issued USING (pattern_id)
LEFT JOIN users USING (pattern_id)
LEFT JOIN designed USING (pattern_id)
LEFT JOIN matched USING (pattern_id)
ORDER BY pattern_id
