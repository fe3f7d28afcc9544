-- Few conversations are stored in several parts. The others pass straight through, since joining is slow.
CREATE VIEW store.conversations AS
WITH parted AS NOT MATERIALIZED (
    SELECT conversation_key
    FROM store.conversation_records
    WHERE is_current
    GROUP BY conversation_key
    HAVING count(*) > 1
),

joined AS (
    SELECT
        conversation_key, source, agent, source_id, left(md5(content_hash), 16) AS content_hash,
        agent_version, occurred_at, user_id, channel, outcome, load_id, messages, rowid AS place
    FROM store.conversation_records
    ANTI JOIN parted USING (conversation_key)
    WHERE is_current
    UNION ALL
    SELECT
        conversation_key,
        source,
        agent,
        source_id,
        left(md5(string_agg(content_hash, '' ORDER BY segment)), 16),
        max(agent_version),
        min(occurred_at),
        min(user_id),
        min(channel),
        arg_max(outcome, coalesce(segment, '')),
        max(load_id),
        flatten(list(messages ORDER BY segment)),
        min(rowid)
    FROM store.conversation_records
    SEMI JOIN parted USING (conversation_key)
    WHERE is_current
    GROUP BY conversation_key, source, agent, source_id
)

SELECT joined.* REPLACE (coalesce(joined.agent_version, releases.agent_version) AS agent_version)
FROM joined
LEFT JOIN store.releases
    ON releases.agent = joined.agent
    AND joined.occurred_at >= releases.live_from
    AND joined.occurred_at < coalesce(releases.live_until, 'infinity');
