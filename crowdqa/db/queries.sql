-- These statements run for every label. They are written by hand because the ORM spends several
-- times longer building one than the database spends running it. Each works on both SQLite and
-- PostgreSQL, and may use this notation:
--
--   :name        a parameter            IN :name     a list, sent as one parameter
--   Task.*       a model's columns      FOR UPDATE   left out on SQLite, which has one writer
--   {name}       an earlier statement or condition
--
-- PostgreSQL may take a new project or worker to have no rows. Scalar subqueries, and `+ 0` on a
-- worker's id, make it look rows up by their task even then.

-- name: token
-- Account is the site's user model, and <users> its table.
SELECT Token.*, Account.* FROM crowdqa_token Token
JOIN <users> Account ON Account.pk = Token.user_id
WHERE Token.digest = :digest AND Token.revoked_at IS NULL

-- name: is_requester
-- <requester> is the column for a user, which is named after the site's user model.
EXISTS (
    SELECT 1 FROM crowdqa_project_requesters WHERE project_id = Project.id AND <requester> = :user
)

-- name: project
SELECT Project.*, Ledger.*, ModelState.*, {is_requester} FROM crowdqa_project Project
JOIN crowdqa_ledger Ledger ON Ledger.project_id = Project.id
LEFT JOIN crowdqa_modelstate ModelState ON ModelState.project_id = Project.id
WHERE Project.slug = :slug

-- name: project_and_worker
SELECT Project.*, Ledger.*, ModelState.*, Worker.*, Queue.*, {is_requester}
FROM crowdqa_project Project
JOIN crowdqa_ledger Ledger ON Ledger.project_id = Project.id
LEFT JOIN crowdqa_modelstate ModelState ON ModelState.project_id = Project.id
JOIN crowdqa_worker Worker ON Worker.project_id = Project.id AND Worker.name = :name
LEFT JOIN crowdqa_queue Queue ON Queue.worker_id = Worker.id
WHERE Project.slug = :slug

-- name: form
SELECT questions, choice_edits, finished_at IS NOT NULL
FROM crowdqa_project WHERE id = :project

-- name: worker
SELECT Worker.*, Queue.* FROM crowdqa_worker Worker
LEFT JOIN crowdqa_queue Queue ON Queue.worker_id = Worker.id
WHERE Worker.project_id = :project AND Worker.name = :name

-- name: workers_of_browser
SELECT Worker.*, Queue.*, Project.*, Ledger.*, ModelState.* FROM crowdqa_worker Worker
LEFT JOIN crowdqa_queue Queue ON Queue.worker_id = Worker.id
JOIN crowdqa_project Project ON Project.id = Worker.project_id
JOIN crowdqa_ledger Ledger ON Ledger.project_id = Project.id
LEFT JOIN crowdqa_modelstate ModelState ON ModelState.project_id = Project.id
WHERE NOT Worker.erased AND NOT Worker.revoked AND Worker.id IN (
    SELECT id FROM crowdqa_worker WHERE id IN :joined AND NOT ever_revoked
    UNION ALL SELECT worker_id FROM crowdqa_alias WHERE former_id IN :joined
    UNION ALL SELECT worker_id FROM crowdqa_personallink WHERE digest IN :digests
    UNION ALL SELECT id FROM crowdqa_worker WHERE user_id = :user
)
ORDER BY Worker.id

-- name: assignment
SELECT Assignment.*, Task.*, Project.*, Worker.*, {is_requester} FROM crowdqa_assignment Assignment
JOIN crowdqa_worker Worker ON Worker.id = Assignment.worker_id
JOIN crowdqa_task Task ON Task.id = Assignment.task_id
JOIN crowdqa_project Project ON Project.id = Task.project_id
WHERE Assignment.id = :id

-- name: own_assignments
-- This includes the assignments of the worker's qualification tests.
SELECT Assignment.*, Task.* FROM crowdqa_assignment Assignment
JOIN crowdqa_task Task ON Task.id = Assignment.task_id
WHERE Assignment.id IN :ids AND (
    Assignment.worker_id + 0 = :worker
    OR (SELECT applicant_id FROM crowdqa_sitting WHERE worker_id = Assignment.worker_id) = :worker
)

-- name: leases
SELECT Assignment.*, Task.* FROM crowdqa_assignment Assignment
JOIN crowdqa_task Task ON Task.id = Assignment.task_id
WHERE Assignment.worker_id = :worker AND Assignment.state = 'leased'

-- name: latest_assignments
SELECT id, task_id FROM crowdqa_assignment WHERE worker_id = :worker
ORDER BY leased_at DESC LIMIT :most

-- name: renew_leases
UPDATE crowdqa_assignment SET expires_at = :expires_at WHERE id IN (
    SELECT id FROM crowdqa_assignment WHERE id IN :ids AND state = 'leased' ORDER BY id FOR UPDATE
)
RETURNING id

-- name: tasks
SELECT Task.* FROM crowdqa_task Task WHERE Task.id IN :ids

-- name: not_labelled
(
    SELECT count(*) FROM crowdqa_label
    WHERE task_id = task.id AND worker_id + 0 = :worker AND complete
) = 0

-- name: not_seen
-- This is the same rule as in services/ledger/seen.py.
(
    SELECT count(*) FROM crowdqa_assignment
    WHERE task_id = task.id AND worker_id + 0 = :worker AND state <> 'expired'
) = 0 AND {not_labelled}

-- name: unseen
-- New gold takes a task out of routing at once, unless the job has found that other questions keep
-- it open.
SELECT task.id, task.taken, task.priority, (
    SELECT closed = '' AND task.gold_count <= gold_count
    FROM crowdqa_consensus WHERE task_id = task.id
), (SELECT audience FROM crowdqa_consensus WHERE task_id = task.id)
FROM crowdqa_task task
WHERE task.id IN :tasks
AND {not_seen}

-- name: free_for_worker
-- This selects the rows of routing.free_tasks that the worker has not seen, with the fields of
-- ShortlistedTask.
SELECT task.id, task.taken, task.choices, result.labels - result.incomplete_labels,
    result.beliefs, result.priority, result.audience, result.need
FROM crowdqa_consensus result JOIN crowdqa_task task ON task.id = result.task_id
WHERE result.project_id = :project AND result.closed = '' AND result.priority = :priority
AND task.gold_count <= result.gold_count AND task.taken < :max_labels
AND (task.taken <= result.labels - result.incomplete_labels OR task.taken < :needed)
AND (result.need >= 0 OR result.priority > 0)
-- The rest means the same as `not_seen`. In this form PostgreSQL expects most tasks to pass, so it
-- chooses a plan that stops early.
AND NOT EXISTS (
    SELECT 1 FROM crowdqa_assignment
    WHERE task_id = result.task_id AND worker_id + 0 = :worker AND state <> 'expired'
)
AND NOT EXISTS (
    SELECT 1 FROM crowdqa_label WHERE task_id = result.task_id AND worker_id + 0 = :worker AND complete
)

-- name: unassigned
-- These two are the same conditions as `in_audiences` in models/worker.py makes.
{free_for_worker} AND result.audience < 1

-- name: assigned
{free_for_worker} AND result.audience > 0 AND result.audience IN :audiences

-- name: neediest
{unassigned} ORDER BY result.need DESC LIMIT :most

-- name: surest
{unassigned} ORDER BY result.need LIMIT :most

-- name: neediest_assigned
-- The unassigned tasks are read only if the worker's own don't fill the list.
SELECT * FROM ({assigned} ORDER BY result.need DESC LIMIT :most) own
UNION ALL SELECT * FROM ({unassigned} ORDER BY result.need DESC LIMIT :most_others) others
LIMIT :most

-- name: surest_assigned
SELECT * FROM ({assigned} ORDER BY result.need LIMIT :most) own
UNION ALL SELECT * FROM ({unassigned} ORDER BY result.need LIMIT :most_others) others
LIMIT :most

-- name: routing_state
-- This selects these workers' skills on each question. Each question's crowd comes with them, as if
-- it were a worker with the id 0.
SELECT question, 0, crowd, 0, 0.0 FROM crowdqa_questionsummary WHERE project_id = :project
UNION ALL
SELECT question, worker_id, state, labels, merit FROM crowdqa_questionskill
WHERE worker_id IN :workers

-- name: lock_ledger
-- This takes the lock with an UPDATE, since SQLite has no FOR UPDATE.
UPDATE crowdqa_ledger SET spent = spent WHERE project_id = :project RETURNING spent

-- name: room_of_worker
SELECT spent, allowance, paused, (
    SELECT count(*) FROM crowdqa_assignment WHERE worker_id = :worker AND state = 'leased'
)
FROM crowdqa_worker WHERE id = :worker

-- name: take_budget
UPDATE crowdqa_ledger SET spent = spent + :count
WHERE project_id = :project AND spent <= :budget_less_count

-- name: take_task
UPDATE crowdqa_task SET taken = taken + 1
WHERE id IN :tasks AND (taken < :max_labels OR gold_count > 0)

-- name: take_worker
UPDATE crowdqa_worker SET spent = spent + :count, last_seen = :now, offer = :offer, upcoming = NULL
WHERE id = :worker AND paused = '' AND spent <= :cap_less_count
AND (allowance IS NULL OR spent + :count <= allowance)

-- name: lease
-- Since the tasks were chosen, an import may have given the worker a label on one, another request
-- may have given them other tasks, or a requester may have changed who may have what.
INSERT INTO crowdqa_assignment (task_id, worker_id, state, leased_at, expires_at)
SELECT task.id, :worker, 'leased', :now, :expires_at FROM crowdqa_task task
WHERE task.id IN :tasks
AND {not_labelled}
AND (SELECT audience FROM crowdqa_consensus WHERE task_id = task.id) IN :audiences
AND (SELECT coalesce(audiences, '[0]') FROM crowdqa_worker WHERE id = :worker) = :audiences_as_json
AND (
    SELECT count(*) FROM crowdqa_assignment WHERE worker_id = :worker AND state = 'leased'
) <= :most_held
ON CONFLICT (task_id, worker_id) DO UPDATE
SET state = 'leased', leased_at = EXCLUDED.leased_at, expires_at = EXCLUDED.expires_at,
    started_at = NULL
WHERE crowdqa_assignment.state = 'expired'
RETURNING id, task_id

-- name: send_ahead
-- Locking the ledger waits for a deletion or a merge, which this row would otherwise make fail.
INSERT INTO crowdqa_assignment (task_id, worker_id, state, leased_at, expires_at)
SELECT task.id, :worker, 'expired', :now, :expires_at FROM crowdqa_task task
WHERE task.id = :task
AND (SELECT project_id FROM crowdqa_ledger WHERE project_id = :project FOR UPDATE) = :project
ON CONFLICT (task_id, worker_id) DO UPDATE
SET leased_at = EXCLUDED.leased_at, expires_at = EXCLUDED.expires_at, started_at = NULL
WHERE crowdqa_assignment.state = 'expired'
RETURNING id

-- name: mark_answered
-- The clock starts afresh on the worker's other tasks.
UPDATE crowdqa_assignment
SET state = CASE WHEN id IN :ids THEN 'answered' ELSE state END, started_at = :now
WHERE id IN (
    SELECT id FROM crowdqa_assignment WHERE worker_id = :worker AND state = 'leased'
    ORDER BY id FOR UPDATE
)
RETURNING id, state

-- name: abort_unless_answered
-- A pipeline can't stop to look at a result. So if `mark_answered` missed an assignment, or the form
-- is not the one that the answers were checked against, this breaks a constraint to undo it all.
INSERT INTO crowdqa_change (project_id, created_at)
SELECT NULL, :now FROM (SELECT 1) one
WHERE (
    SELECT count(*) FROM crowdqa_assignment
    WHERE id IN :ids AND state = 'answered' AND started_at = :now
) <> :count
OR NOT EXISTS (
    SELECT 1 FROM crowdqa_project WHERE id = :project
    AND questions = :questions AND choice_edits = :choice_edits AND finished_at IS NULL
)

-- name: refill_queue
-- If the job is filling the queue just now, this leaves it to the job.
UPDATE crowdqa_queue
SET entries = :entries, filled_at = :now, spent = (SELECT spent FROM crowdqa_worker WHERE id = :worker)
WHERE worker_id IN (SELECT worker_id FROM crowdqa_queue WHERE worker_id = :worker FOR UPDATE SKIP LOCKED)

-- name: note_visit
UPDATE crowdqa_worker SET last_seen = :now, offer = :offer WHERE id = :worker

-- name: note_upcoming
UPDATE crowdqa_worker SET upcoming = :task, offer = :offer WHERE id = :worker

-- name: history
SELECT recent.id, substr(task.text, 1, 80), label.answers, label.swapped
FROM (
    SELECT id, task_id, leased_at FROM crowdqa_assignment
    WHERE worker_id = :worker AND state IN ('answered', 'skipped')
    ORDER BY leased_at DESC LIMIT :most
) recent
JOIN crowdqa_task task ON task.id = recent.task_id
LEFT JOIN crowdqa_label label ON label.task_id = recent.task_id AND label.worker_id + 0 = :worker
ORDER BY recent.leased_at DESC

-- name: earnings
-- This gives the number of labels bought, and what is owed in the units of amounts.py. It must
-- agree with services/ledger/money.py.
SELECT spent - (
    SELECT count(*) FROM crowdqa_assignment WHERE worker_id = :worker AND state = 'leased'
), CAST(round(owed_for_deleted * 100000000) AS bigint) + (
    SELECT coalesce(sum(CAST(round(price * 100000000) AS bigint)), 0)
    FROM crowdqa_label WHERE worker_id = :worker AND price > 0
)
FROM crowdqa_worker WHERE id = :worker

-- name: any_gold
SELECT id FROM crowdqa_task WHERE project_id = :project AND gold_count > 0 ORDER BY id LIMIT 1

-- name: any_practice
SELECT id FROM crowdqa_task WHERE project_id = :project AND practice ORDER BY id LIMIT 1

-- name: count
-- It is one statement, so that racing requests each get a count of their own.
INSERT INTO crowdqa_counter AS old (name, count, ends_at) VALUES (:name, :amount, :ends_at)
ON CONFLICT (name) DO UPDATE
SET count = EXCLUDED.count + CASE WHEN old.ends_at <= :now THEN 0 ELSE old.count END,
    ends_at = CASE WHEN old.ends_at <= :now THEN EXCLUDED.ends_at ELSE old.ends_at END
RETURNING count

-- name: create_consensus
-- A trace of noise keeps fresh tasks from being handed out in the order of their file.
INSERT INTO crowdqa_consensus (
    task_id, project_id, priority, need, labels, closed, review_reason, beliefs, updated_at
)
SELECT id, project_id, priority, 1 - (id * 618034 % 1000003) / 1e9, 0, '', '', :nothing, :now
FROM crowdqa_task WHERE id IN :tasks
