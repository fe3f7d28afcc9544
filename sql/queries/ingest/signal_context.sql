-- For signals that point into a stored conversation: the reply that each rates, and its question.
-- With a load, only the signals and conversations that it touched are looked at.
WITH touched AS (
    SELECT source_id AS conversation_id FROM store.conversation_records WHERE load_id = $load
    UNION SELECT conversation_id FROM store.response_traces WHERE load_id = $load
),

-- A vote that names only a model's response is about that response's trace, whose reply has the trace's id.
resolved AS (
    SELECT signals.* REPLACE (
        coalesce(traces.conversation_id, signals.conversation_id) AS conversation_id,
        coalesce(traces.conversation_id, signals.message_id) AS message_id
    )
    FROM store.signal_records AS signals
    LEFT JOIN store.response_traces AS traces ON traces.response_id = signals.message_id
),

pointing AS (
    SELECT record_id AS signal_id, source, agent, is_unlinked, conversation_id, message_id, occurred_at
    FROM resolved
    WHERE is_current
        AND conversation_id IS NOT NULL
        AND (user_message IS NULL OR agent_response IS NULL OR is_unlinked)
        AND ($load IS NULL OR load_id = $load OR conversation_id IN (FROM touched))
),

matched AS (
    SELECT pointing.* REPLACE (stored.agent AS agent), stored.conversation_key
    FROM pointing
    JOIN store.conversation_records AS stored ON stored.source_id = pointing.conversation_id
    WHERE stored.is_current AND (stored.agent = pointing.agent OR pointing.is_unlinked)
    QUALIFY row_number() OVER (
        PARTITION BY signal_id ORDER BY stored.source = pointing.source DESC, stored.conversation_key
    ) = 1
),

turns AS (
    SELECT conversation_key, unnest(messages, max_depth := 2), generate_subscripts(messages, 1) AS position
    FROM store.conversations_among((SELECT list(conversation_key) FROM matched))
),

-- A signal that names no reply is about the last one before it.
replies AS (
    SELECT signal_id, turns.position, turns.content, turns.reply_to, turns.trace
    FROM matched
    JOIN turns USING (conversation_key)
    WHERE turns.role = 'assistant' AND (
        turns.message_id = matched.message_id
        OR matched.message_id IS NULL AND turns.content <> '' AND coalesce(turns.sent_at <= occurred_at, true)
    )
    QUALIFY row_number() OVER (PARTITION BY signal_id ORDER BY turns.position DESC) = 1
),

questions AS (
    SELECT signal_id, turns.content
    FROM matched
    JOIN turns USING (conversation_key)
    LEFT JOIN replies USING (signal_id)
    WHERE turns.role = 'user' AND turns.content <> ''
        AND coalesce(turns.position < replies.position, matched.message_id IS NULL)
    QUALIFY row_number() OVER (
        PARTITION BY signal_id ORDER BY (turns.message_id = replies.reply_to) IS TRUE DESC, turns.position DESC
    ) = 1
)

SELECT
    signal_id,
    conversation_key,
    agent,
    questions.content AS user_message,
    replies.content AS agent_response,
    replies.trace,
    left(md5(concat_ws('|', agent, questions.content, replies.content, replies.trace)), 8) AS content_hash
FROM matched
LEFT JOIN replies USING (signal_id)
LEFT JOIN questions USING (signal_id)
