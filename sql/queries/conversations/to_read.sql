-- The conversations in `wanted`, with what their trials' checks say.
WITH backend AS (
    SELECT DISTINCT trial_id
    FROM store.assertions
    WHERE evidence = 'backend' AND outcome = 'fail' AND trial_id IN (SELECT item_id FROM wanted WHERE is_trial)
),

texts AS (
    SELECT conversation_key AS item_id, agent, content_hash, messages, outcome, NULL AS expected_tool_calls, false AS backend_failed
    FROM store.conversations_among((SELECT list(item_id) FROM wanted WHERE NOT is_trial))
    UNION ALL
    SELECT trial_id, agent, content_hash, messages, outcome, expected_tool_calls, trial_id IN (FROM backend)
    FROM store.trials
    WHERE trial_id IN (SELECT item_id FROM wanted WHERE is_trial)
)

SELECT wanted.inputs_hash, texts.*
FROM texts
JOIN wanted USING (item_id)
WHERE messages IS NOT NULL
ORDER BY item_id
