-- The conversations with these keys. Asked by key, DuckDB reads every stored message; asked by place, it skips the others.
CREATE MACRO store.conversations_among(keys) AS TABLE
FROM store.conversations
WHERE place IN (
    SELECT rowid FROM store.conversation_records WHERE conversation_key IN (SELECT unnest(keys::VARCHAR[]))
);
