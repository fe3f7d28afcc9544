CREATE VIEW signals AS
SELECT
    signals.* EXCLUDE (content_hash) REPLACE (CASE WHEN NOT signals.is_unlinked THEN signals.agent END AS agent),
    members.symptom,
    members.pattern_id
FROM store.signals
LEFT JOIN store.members ON members.item_id = signals.signal_id AND signals.is_counted;
COMMENT ON VIEW signals IS 'One row is a signal from production, in its latest state.';
COMMENT ON COLUMN signals.signal_id IS 'The signal, the same through its edits.';
COMMENT ON COLUMN signals.agent IS 'The agent; null for a ticket that nothing links to one.';
COMMENT ON COLUMN signals.is_dismissed IS 'True if a person said that it is not about the agent.';
COMMENT ON COLUMN signals.is_counted IS 'True if it is linked to an agent and not dismissed.';
COMMENT ON COLUMN signals.symptom IS 'What went wrong; null for a thumbs-up, and until a run has read it.';
