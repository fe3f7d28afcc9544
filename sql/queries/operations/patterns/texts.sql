SELECT
    signal_id AS item_id,
    user_message AS question,
    agent_response AS reply,
    comment AS remark,
    'comment' AS remark_kind,
    NULL AS expected
FROM store.signals
WHERE signal_id IN (SELECT unnest($ids::VARCHAR[]))
UNION ALL
SELECT
    trial_id,
    input,
    actual,
    (SELECT string_agg(explanation, ' ' ORDER BY explanation) FROM store.assertions AS checks WHERE checks.trial_id = trials.trial_id AND outcome = 'fail'),
    'grader',
    expected
FROM store.trials
WHERE trial_id IN (SELECT unnest($ids::VARCHAR[]))
UNION ALL
SELECT finding_id, question, reply, reaction, CASE WHEN sign = 'tool_error' THEN 'tool_error' ELSE 'reaction' END, NULL
FROM store.found_exchanges($ids)
