CREATE VIEW eval_assertions AS
SELECT
    trial_id, run_id, runs.run, runs.run_at, runs.agent, runs.agent_version, runs.eval_set, case_id, trial,
    assertion, method, evidence, coalesce(critical, false) AS critical, threshold, outcome, score, explanation
FROM store.assertions
JOIN store.runs USING (run_id);
COMMENT ON VIEW eval_assertions IS 'One row is an assertion: one check on one trial.';
COMMENT ON COLUMN eval_assertions.critical IS 'True if one failure of this assertion blocks a release.';
