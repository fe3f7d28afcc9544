-- The agent's sets, less one load's runs, and what each shares with the cases in `given`.
WITH runs AS (
    -- The load of an archive has no labels until its last file is stored.
    SELECT
        run_id,
        eval_set,
        coalesce(list_contains($guessed, labels::JSON ->> '$.eval_set.from'), true) AS is_guessed,
        is_guessed AND parse_filename(loads.name, true) = eval_set AS is_named_after_file
    FROM store.runs JOIN store.loads USING (load_id)
    WHERE agent = $agent AND load_id IS DISTINCT FROM $load
),

stored AS (
    SELECT DISTINCT eval_set, case_id, question_hash, store.text_hash(expected) AS answer
    FROM (SELECT DISTINCT eval_set, case_id, question_hash, expected FROM store.assertions JOIN runs USING (run_id) WHERE is_guessed)
),

own AS (SELECT DISTINCT case_id, question_hash, store.text_hash(expected) AS answer FROM given),

shares AS (
    SELECT
        eval_set,
        count(DISTINCT question_hash) FILTER (question_hash IN (SELECT question_hash FROM own)) AS shared_questions,
        count(DISTINCT case_id) FILTER (case_id IN (SELECT case_id FROM own)) AS shared_ids,
        count(DISTINCT answer) FILTER (answer IN (SELECT answer FROM own)) AS shared_answers,
        count(DISTINCT case_id) AS ids,
        count(DISTINCT answer) AS answers
    FROM stored
    GROUP BY eval_set
)

SELECT
    eval_set AS name,
    is_guessed,
    is_named_after_file,
    coalesce(shared_questions, 0) AS shared_questions,
    coalesce(
        shared_ids = greatest(ids, (SELECT count(DISTINCT case_id) FROM own))
        OR 2 * shared_answers > greatest(answers, (SELECT count(DISTINCT answer) FROM own)),
        false
    ) AS is_lookalike
FROM (SELECT eval_set, bool_or(is_guessed) AS is_guessed, bool_or(is_named_after_file) AS is_named_after_file FROM runs GROUP BY eval_set)
LEFT JOIN shares USING (eval_set)
ORDER BY eval_set
