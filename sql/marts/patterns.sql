CREATE VIEW patterns AS
WITH decided AS (
    SELECT
        subject_id AS pattern_id,
        max(value) FILTER (field = 'title') AS title,
        max(value) FILTER (field = 'owner') AS owner,
        max(value) FILTER (field = 'place') AS place
    FROM store.latest_decisions
    WHERE subject = 'pattern'
    GROUP BY subject_id
)

SELECT
    issued.pattern_id,
    issued.agent,
    coalesce(decided.title, issued.title, 'Pattern ' || issued.pattern_id) AS title,
    CASE WHEN issued.merged_into IS NOT NULL THEN 'merged' ELSE coalesce(assessed.status, 'dissolved') END AS status,
    coalesce(assessed.priority, 0) AS priority,
    assessed.priority_reason,
    assessed.hypothesis,
    assessed.evidence,
    assessed.next_step,
    decided.owner,
    decided.place,
    assessed.suggested_place,
    assessed.fixed_in,
    assessed.fixed_at,
    assessed.first_seen,
    assessed.last_seen,
    coalesce(COLUMNS(['conversations', 'users', 'cases', 'thumbs_down', 'escalation', 'override', 'ticket', 'comment']), 0),
    coalesce(assessed.cases, 0) AS eval_failure,
    coalesce(COLUMNS(['failing_cases', 'passing_cases', 'thumbs_up', 'this_week', 'last_week']), 0),
    assessed.trend,
    coalesce(COLUMNS(['detected', 'detected_this_week']), 0),
    issued.failure_rate,
    issued.usual_rate,
    issued.symptom,
    issued.basis,
    issued.cause,
    issued.subject,
    issued.merged_into,
    issued.merged_into IS NULL AND assessed.pattern_id IS NOT NULL AS is_active,
    issued.created_at,
    assessed.priority_notes,
    assessed.hypothesis_notes
FROM store.patterns AS issued
LEFT JOIN store.assessments AS assessed USING (pattern_id)
LEFT JOIN decided USING (pattern_id);
COMMENT ON VIEW patterns IS 'One row is a pattern, as of the last run or decision. Every id ever issued has a row: filter on is_active.';
COMMENT ON COLUMN patterns.pattern_id IS 'The pattern.';
COMMENT ON COLUMN patterns.title IS 'What a person named it, or else its subject and what went wrong.';
COMMENT ON COLUMN patterns.status IS 'new, ongoing, escalating, resolved, regressed or ignored; merged or dissolved once it has no members.';
COMMENT ON COLUMN patterns.evidence IS 'The evidence for whose fault it is.';
COMMENT ON COLUMN patterns.owner IS 'Whom it was assigned to.';
COMMENT ON COLUMN patterns.place IS 'Where a person decided that the fix belongs.';
COMMENT ON COLUMN patterns.comment IS 'Conversations with a comment.';
COMMENT ON COLUMN patterns.eval_failure IS 'The same as cases, under the name of its kind.';
COMMENT ON COLUMN patterns.is_active IS 'True if it has members and was not merged into another.';
COMMENT ON COLUMN patterns.conversations IS 'Reported conversations: those, or lone tickets, with a negative signal in the pattern.';
COMMENT ON COLUMN patterns.cause IS 'What the members share if it is not a subject, such as error:<code>, empty_reply, false_success, loop, refusal_failed (a grader failed a correct refusal), fallback (in trials), permission, duplicate_write or wrong_date. It is not the root cause.';
