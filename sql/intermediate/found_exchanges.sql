-- A finding with the words around it, for wherever it stands as a pattern's member.
CREATE MACRO store.found_exchanges(ids) AS TABLE
WITH wanted AS (FROM store.findings WHERE finding_id IN (SELECT unnest(ids::VARCHAR[])))

SELECT
    finding_id,
    wanted.item_id AS conversation_key,
    position,
    sign,
    evidence,
    -- What comes just before a tool's call is mostly a yes, and its result is no reply.
    CASE WHEN sign = 'tool_error' THEN question
        ELSE list_filter(messages[:position], lambda message: message.role = 'user')[-1].content
    END AS question,
    CASE WHEN messages[position + 1].role = 'assistant' THEN messages[position + 1].content END AS reply,
    messages[position + 1].message_id AS message_id,
    -- Evidence that is not in the reply.
    CASE WHEN is_reaction OR sign = 'tool_error' THEN evidence END AS reaction
FROM wanted
JOIN store.conversations_among((SELECT list(item_id) FROM wanted)) AS stored ON stored.conversation_key = wanted.item_id;
