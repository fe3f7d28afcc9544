CREATE VIEW compared_items AS
SELECT
    coalesce(members.pattern_id, living.living_id) AS pattern_id,
    compared.* EXCLUDE (near_pattern_id, _part)
FROM store.compared
LEFT JOIN store.members USING (item_id)
LEFT JOIN store.living_patterns AS living ON living.pattern_id = compared.near_pattern_id
WHERE result <> 'failed' OR members.item_id IS NOT NULL;
COMMENT ON VIEW compared_items IS 'One row is a recent failure or success, as the last run compared them: up to an agent''s newest 5,000 failures and 1,500 successes of each kind, from 28 days. Counting distinct unit_id gives the numbers in a pattern''s evidence.';
COMMENT ON COLUMN compared_items.pattern_id IS 'A failure''s pattern; for a success, the pattern whose subject it shares.';
COMMENT ON COLUMN compared_items.result IS 'failed, liked, clean (unrated, and no fault was found) or passed (a trial).';
COMMENT ON COLUMN compared_items.passage_id IS 'Equal for equal replies; null for a short one, or one that gives no answer.';
COMMENT ON COLUMN compared_items.language IS 'The question''s language.';
COMMENT ON COLUMN compared_items.topic IS 'The topic, category or intent that its source names.';
