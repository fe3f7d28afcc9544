-- The agent's newest failures, and its newest successes of each kind, with their words.
WITH failed AS MATERIALIZED (
    SELECT item_id, item_type, unit_id, symptom, agent_version
    FROM store.members
    WHERE agent = $agent AND item_type <> 'trial' AND occurred_at > $since AND occurred_at <= $until
    ORDER BY occurred_at DESC, item_id
    LIMIT $most_failures
),

liked AS (
    SELECT signal_id
    FROM store.signals
    WHERE agent = $agent AND kind = 'thumbs_up' AND is_counted AND occurred_at > $since AND occurred_at <= $until
    ORDER BY occurred_at DESC, signal_id
    LIMIT $most_successes
),

clean AS MATERIALIZED (
    SELECT conversation_key, any_value(source_id) AS conversation_id
    FROM store.conversation_records AS records
    WHERE agent = $agent AND is_current AND occurred_at > $since AND occurred_at <= $until
        AND conversation_key NOT IN (SELECT item_id FROM store.judged_findings WHERE NOT is_wrong AND NOT is_excused)
        AND NOT EXISTS (FROM store.signals WHERE signals.agent = $agent AND signals.conversation_id = records.source_id)
    GROUP BY conversation_key
    ORDER BY max(occurred_at) DESC, conversation_key
    LIMIT $most_successes
),

said AS MATERIALIZED (
    SELECT
        signal_id AS item_id,
        signal_id AS quoted_id,
        coalesce(failed.unit_id, conversation_id, signal_id) AS unit_id,
        conversation_id,
        CASE kind WHEN 'thumbs_up' THEN 'liked' ELSE 'failed' END AS result,
        symptom,
        signals.agent_version,
        channel,
        user_message AS question,
        agent_response AS reply,
        correction IS NOT NULL AS is_corrected,
        store.named_topic(details) AS topic
    FROM store.signals
    LEFT JOIN failed ON failed.item_id = signal_id
    WHERE signal_id IN (SELECT item_id FROM failed UNION ALL FROM liked)
    UNION ALL BY NAME
    SELECT
        item_id, conversation_key AS quoted_id, unit_id, unit_id AS conversation_id, 'failed' AS result, symptom,
        agent_version, question, reply
    FROM store.found_exchanges((SELECT list(item_id) FROM failed WHERE item_type = 'finding'))
    JOIN failed ON item_id = finding_id
    UNION ALL BY NAME
    SELECT conversation_key AS item_id, conversation_key AS quoted_id, conversation_id AS unit_id, conversation_id, 'clean' AS result
    FROM clean
),

talks AS (
    SELECT
        source_id AS conversation_id,
        agent_version,
        channel,
        store.called_tools(messages) AS tools,
        [turn.content FOR turn IN messages IF turn.role = 'user' AND strlen(turn.content) > 12][1] AS opening,
        array_to_string([turn.content FOR turn IN messages IF turn.role = 'assistant'], ' ') AS replies
    FROM store.conversations_among((
        SELECT list(conversation_key) FROM store.conversation_records
        WHERE agent = $agent AND source_id IN (SELECT conversation_id FROM said)
    ))
    QUALIFY row_number() OVER (PARTITION BY source_id ORDER BY conversation_key) = 1
)

SELECT
    said.* EXCLUDE (conversation_id) REPLACE (
        coalesce(said.agent_version, talks.agent_version) AS agent_version,
        coalesce(said.channel, talks.channel) AS channel,
        left(CASE result WHEN 'clean' THEN opening ELSE question END, 1000) AS question,
        left(reply, 1000) AS reply
    ),
    question <> opening AS is_follow_up,
    tools,
    store.cited_sources(CASE result WHEN 'clean' THEN replies ELSE reply END) AS sources
FROM said
LEFT JOIN talks USING (conversation_id)
UNION ALL BY NAME
(
    SELECT
        trial_id AS item_id, trial_id AS quoted_id, eval_set || '/' || case_id AS unit_id, 'passed' AS result, agent_version,
        left(input, 1000) AS question, left(actual, 1000) AS reply
    FROM store.trials
    ANTI JOIN (SELECT item_id AS trial_id FROM store.pass_checks WHERE doubt_code IS NOT NULL) USING (trial_id)
    WHERE agent = $agent AND outcome = 'pass' AND actual IS NOT NULL AND run_at <= $until AND EXISTS (FROM failed)
    ORDER BY run_at DESC, trial_id
    LIMIT $most_successes
)
ORDER BY item_id
