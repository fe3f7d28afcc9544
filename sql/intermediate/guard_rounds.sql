-- What a pattern's guards together showed in each round.
CREATE VIEW store.guard_rounds AS
WITH counted AS (
    SELECT
        pattern_id,
        round,
        agent_version,
        began_at,
        tested_at,
        count(*) FILTER (outcome = 'pass') AS passing,
        count(*) FILTER (outcome = 'fail') AS failing,
        count(*) FILTER (outcome IS NULL) AS untested,
        count(*) FILTER (is_not_reproducing) AS not_reproducing,
        count(*) FILTER (NOT is_neighbour) AS own_guards,
        bool_or(is_changed) AS has_changed,
        bool_or(has_reproduced) AS has_reproduced,
        bool_or(is_faulty_version) AS is_faulty_version,
        bool_or(knows_faulty_version) AS knows_faulty_version,
        coalesce(max(decided_at) FILTER (outcome = 'fail'), max(decided_at)) AS decided_at,
        coalesce(min(trial_id) FILTER (outcome = 'fail'), min(trial_id)) AS trial_id
    FROM store.guard_results
    GROUP BY pattern_id, round, agent_version, began_at, tested_at
),

first_complaints AS (
    SELECT pattern_id, min(occurred_at) AS first_complaint_at
    FROM store.members
    -- Not from `counted`: DuckDB 1.1 would plan all that lies beneath it once more, and take minutes.
    WHERE pattern_id IN (SELECT pattern_id FROM store.guard_cases)
    GROUP BY ALL
)

SELECT
    counted.*,
    CASE
        WHEN failing > 0 THEN 'failing'
        WHEN untested > 0 OR own_guards = 0 THEN 'guarded'
        WHEN is_faulty_version OR not_reproducing = own_guards THEN 'not_reproducing'
        -- A fix takes the same tests, and a new version or a person's word that something was fixed.
        WHEN has_changed OR (agent_version IS NULL AND pattern_id NOT IN (SELECT pattern_id FROM store.recorded_fixes)) THEN 'guarded'
        -- Another arm of the same run is no later version.
        WHEN bool_or(failing > 0) OVER (PARTITION BY pattern_id, began_at) THEN 'guarded'
        -- A pass proves a fix after a failure, or on a version that came after the complaints began.
        WHEN has_reproduced THEN 'verified'
        WHEN agent_version IS NOT NULL AND knows_faulty_version AND began_at > first_complaint_at THEN 'verified'
        ELSE 'guarded'
    END AS state
FROM counted
LEFT JOIN first_complaints USING (pattern_id);
