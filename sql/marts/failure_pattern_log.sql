CREATE VIEW failure_pattern_log AS
WITH failed AS (
    SELECT members.pattern_id, trials.eval_set, diagnoses.* EXCLUDE (agent, _part)
    FROM store.members
    JOIN store.trials ON trials.trial_id = members.item_id
    LEFT JOIN store.diagnoses ON diagnoses.item_id = members.item_id
    WHERE members.item_type = 'trial'
),

-- The commonest diagnosis, so that bucket, subtype, owner and place belong together.
diagnosed AS (
    SELECT pattern_id, bucket, subtype, min(diagnosis) AS diagnosis, min(owner) AS owner, min(place) AS place
    FROM failed
    WHERE bucket IS NOT NULL
    GROUP BY pattern_id, bucket, subtype, fault
    QUALIFY row_number() OVER (PARTITION BY pattern_id ORDER BY count(*) DESC, subtype, fault) = 1
),

failing_sets AS (
    SELECT pattern_id, eval_set
    FROM failed
    GROUP BY pattern_id, eval_set
    QUALIFY row_number() OVER (PARTITION BY pattern_id ORDER BY count(*) DESC, eval_set) = 1
),

guarded AS (
    SELECT pattern_id, min(eval_set) AS eval_set, count(*) FILTER (status = 'approved') AS approved
    FROM candidates
    WHERE status <> 'rejected'
    GROUP BY ALL
)

SELECT
    pattern_id, agent, title, status, priority, cases, conversations, set_type, set_category,
    coalesce(diagnosed.bucket, CASE WHEN hypothesis IN ('agent_quality', 'eval_setup') THEN hypothesis END) AS bucket,
    diagnosed.subtype,
    patterns.hypothesis,
    coalesce(diagnosed.diagnosis, patterns.evidence) AS suspected_cause,
    coalesce(patterns.owner, diagnosed.owner) AS owner,
    coalesce(patterns.place, diagnosed.place, patterns.suggested_place) AS place,
    coalesce(failing_sets.eval_set, guarded.eval_set) AS verifying_set,
    coalesce(guarded.approved, 0) AS approved_candidates,
    patterns.status <> 'ignored' AND coalesce(diagnosed.bucket, hypothesis, '') NOT IN ('', 'infrastructure', 'eval_setup')
        OR coalesce(guarded.approved, 0) > 0 AS belongs_in_regression
FROM patterns
JOIN (SELECT pattern_id, set_type, set_category FROM store.assessments) USING (pattern_id)
LEFT JOIN diagnosed USING (pattern_id)
LEFT JOIN failing_sets USING (pattern_id)
LEFT JOIN guarded USING (pattern_id)
WHERE patterns.is_active;
COMMENT ON VIEW failure_pattern_log IS 'One row is an active pattern, with its diagnosis and where its fix is verified.';
COMMENT ON COLUMN failure_pattern_log.pattern_id IS 'The pattern.';
COMMENT ON COLUMN failure_pattern_log.status IS 'new, ongoing, escalating, resolved, regressed or ignored.';
COMMENT ON COLUMN failure_pattern_log.bucket IS 'Whose fault most of its failed trials are, or else whose the pattern likely is.';
COMMENT ON COLUMN failure_pattern_log.suspected_cause IS 'The diagnosis of its failed trials, or else the evidence for whose fault it is.';
COMMENT ON COLUMN failure_pattern_log.verifying_set IS 'The set to rerun after a fix.';
COMMENT ON COLUMN failure_pattern_log.approved_candidates IS 'How many of its regression cases are approved.';
COMMENT ON COLUMN failure_pattern_log.belongs_in_regression IS 'True if the agent is thought to be at fault, or a case for it was approved.';
