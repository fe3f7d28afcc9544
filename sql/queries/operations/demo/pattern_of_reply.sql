-- The pattern of the complaints about this reply or, if nobody complained, of the findings in it.
SELECT coalesce(
    (SELECT mode(pattern_id) FROM signals WHERE agent_response = $reply),
    (SELECT mode(findings.pattern_id) FROM findings JOIN turns USING (item_id, position) WHERE turns.content = $reply)
)
