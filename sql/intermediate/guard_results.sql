-- Each guard as it stood after each round of its pattern. Until there is a round, it has one row without.
CREATE VIEW store.guard_results AS
WITH runs AS MATERIALIZED (FROM store.guard_runs),

rounds AS (
    SELECT
        pattern_id,
        round,
        agent_version,
        max(run_at) AS tested_at,
        -- Rerunning an old version, as a baseline, does not make it the newest.
        coalesce(min(first_seen), min(run_at)) AS began_at
    FROM runs
    LEFT JOIN store.version_starts USING (agent, agent_version)
    WHERE round IS NOT NULL
    GROUP BY pattern_id, round, agent_version
),

-- Within a version nothing replaces a fail. Without one, a case's newest run stands.
so_far AS (
    SELECT
        pattern_id,
        guard_id,
        coalesce(agent_version, '') AS version,
        run_at,
        max(run_at) FILTER (has_failed) OVER pooled AS failed_at,
        min(run_at) FILTER (has_passed) OVER pooled AS passed_at,
        bool_or(is_changed) OVER pooled AS is_changed,
        arg_min(trial_id, (has_failed IS NOT TRUE, run_at, trial_id)) OVER pooled AS trial_id
    FROM runs
    WHERE round IS NOT NULL
    WINDOW pooled AS (
        PARTITION BY pattern_id, guard_id, agent_version, CASE WHEN agent_version IS NULL THEN run_at END
        ORDER BY run_at
    )
),

-- A fault that failtrail found marks its version as surely as one that users reported.
complaints AS (
    SELECT pattern_id, agent_version, count(DISTINCT unit_id) AS conversations
    FROM store.members
    WHERE item_type IN ('signal', 'finding') AND agent_version IS NOT NULL AND pattern_id IN (SELECT pattern_id FROM store.guard_cases)
    GROUP BY ALL
),

-- One stray complaint beside many on other versions does not make a version the faulty one.
faulty AS (
    SELECT pattern_id, agent_version
    FROM complaints
    QUALIFY conversations >= least(2, max(conversations) OVER (PARTITION BY pattern_id))
),

results AS (
    SELECT
        g.*,
        rounds.* EXCLUDE (pattern_id),
        g.neighbour_of IS NOT NULL AS is_neighbour,
        CASE WHEN s.failed_at IS NOT NULL THEN 'fail' WHEN s.passed_at IS NOT NULL THEN 'pass' END AS outcome,
        coalesce(s.failed_at, s.passed_at) AS decided_at,
        s.is_changed,
        s.trial_id
    FROM (SELECT DISTINCT pattern_id, guard_id, candidate_id, agent, eval_set, case_id, neighbour_of FROM runs) AS g
    LEFT JOIN rounds USING (pattern_id)
    ASOF LEFT JOIN so_far AS s
        ON s.pattern_id = g.pattern_id
        AND s.guard_id = g.guard_id
        AND s.version = coalesce(rounds.agent_version, '')
        AND rounds.tested_at >= s.run_at
)

SELECT
    results.*,
    faulty.pattern_id IS NOT NULL AS is_faulty_version,
    results.pattern_id IN (SELECT pattern_id FROM faulty) AS knows_faulty_version,
    NOT is_neighbour AND coalesce(bool_or(outcome = 'fail') OVER earlier, false) AS has_reproduced,
    NOT is_neighbour AND NOT has_reproduced
    AND coalesce(bool_or(outcome = 'pass' AND faulty.pattern_id IS NOT NULL) OVER earlier, false) AS is_not_reproducing
FROM results
LEFT JOIN faulty ON faulty.pattern_id = results.pattern_id AND faulty.agent_version = results.agent_version
WINDOW earlier AS (PARTITION BY results.pattern_id, guard_id ORDER BY began_at, round);
