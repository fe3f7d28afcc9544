-- The loads that showed a run of the agent's set `default`, and whether each holds nothing else.
WITH shown AS (
    SELECT load_id, agent, eval_set FROM store.run_records
    UNION
    SELECT sightings.load_id, agent, eval_set FROM store.run_records JOIN store.sightings USING (record_id, content_hash)
)

SELECT load_id, name, labels, bool_and(agent = $agent AND eval_set = 'default') AS holds_no_other
FROM shown
JOIN store.loads USING (load_id)
GROUP BY load_id, name, labels
HAVING bool_or(agent = $agent AND eval_set = 'default')
ORDER BY load_id
