-- What the user had said by the time of each wanted item.
WITH transcripts AS (
    SELECT wanted.item_id, signals.message_id, signals.occurred_at, signals.user_message, conversations.messages
    FROM wanted
    JOIN store.signals ON signals.signal_id = wanted.item_id
    JOIN store.conversations_among((SELECT list(context_id) FROM wanted)) AS conversations
        ON conversations.conversation_key = wanted.context_id
    UNION ALL
    SELECT wanted.item_id, NULL, NULL, NULL, trials.messages
    FROM wanted
    JOIN store.trials ON trials.trial_id = wanted.item_id
),

turns AS (
    SELECT * EXCLUDE (messages), unnest(messages) AS turn, generate_subscripts(messages, 1) AS position
    FROM transcripts
),

placed AS (
    SELECT
        *,
        coalesce(
            min(position) FILTER (turn.message_id = message_id) OVER item,
            max(position) FILTER (turn.content = user_message AND (turn.sent_at > occurred_at) IS NOT TRUE) OVER item,
            max(position) FILTER (turn.sent_at <= occurred_at) OVER item,
            max(position) OVER item
        ) AS signal_position
    FROM turns
    WINDOW item AS (PARTITION BY item_id)
)

SELECT item_id, position, turn.content AS content
FROM placed
WHERE turn.role = 'user' AND position <= signal_position
