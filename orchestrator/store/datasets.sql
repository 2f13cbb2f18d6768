-- Stored data sets, their contexts, and the default variables.

-- name: list_datasets
select d.name, d.created_at, d.updated_at,
       count(c.id) as contexts,
       coalesce(sum(json_array_length(c.body -> 'questions')), 0)::bigint as questions,
       coalesce(array_agg(distinct (c.body ->> 'k')::integer) filter (where c.id is not null), '{}') as k
from datasets d
left join contexts c on c.dataset = d.name
group by d.name
order by d.name;

-- name: create_dataset
-- Returns no row where the name is taken.
insert into datasets (name, created_at, updated_at)
values (%(name)s, coalesce(%(created_at)s, now()), coalesce(%(updated_at)s, now()))
on conflict do nothing
returning name;

-- name: get_dataset
select name, created_at, updated_at from datasets where name = %(name)s;

-- name: touch_dataset
-- Also locks the row, so that changes to one data set take turns.
update datasets set updated_at = now() where name = %(name)s;

-- name: delete_dataset
delete from datasets where name = %(name)s;

-- name: lock_defaults_for_reading
-- Contexts are checked against the defaults and the defaults against the contexts, so the two never change at once.
lock table default_variables in share mode;

-- name: lock_defaults_for_writing
lock table default_variables in share row exclusive mode;

-- name: get_defaults
select variables, revision, updated_at from default_variables;

-- name: save_defaults
insert into default_variables (variables) values (%(variables)s::json)
on conflict (only_row) do update
set variables = excluded.variables, revision = default_variables.revision + 1, updated_at = now();

-- name: all_contexts
-- Of one data set, or with a null name of them all.
select dataset, key, body, revision, created_at, updated_at
from contexts
where dataset = %(name)s or %(name)s::text is null
order by id;

-- name: search_contexts
-- Every word must be in the id, title, story, or a question or its truth. The total comes even with an empty page.
with matching as (
    select id from contexts
    where dataset = %(name)s
      and (%(k)s::integer is null or (body ->> 'k')::integer = %(k)s)
      and not exists (
          select from unnest(%(words)s::text[]) as word
          where strpos(lower(concat_ws(' ', key, body ->> 'title', body ->> 'text',
                  (select string_agg(concat_ws(' ', question ->> 'text', question ->> 'truth'), ' ')
                   from json_array_elements(body -> 'questions') as question))), lower(word)) = 0)
)
select counted.total, c.key, c.body, c.revision, c.created_at, c.updated_at
from (select count(*) as total from matching) as counted
left join (select id from matching order by id offset %(offset)s limit %(limit)s) as page on true
left join contexts c on c.id = page.id
order by c.id;

-- name: get_context
select key, body, revision, created_at, updated_at from contexts where dataset = %(name)s and key = %(key)s;

-- name: next_revision
-- Revisions come from one sequence, so one that an editor holds never fits a context that was deleted and made again.
select nextval(pg_get_serial_sequence('contexts', 'id'))::integer as revision;

-- name: insert_contexts
insert into contexts (dataset, key, body, revision, created_at, updated_at)
select %(name)s, item ->> 'key', item -> 'body', %(revision)s,
       coalesce((item ->> 'created_at')::timestamptz, now()), coalesce((item ->> 'updated_at')::timestamptz, now())
from json_array_elements(%(contexts)s::json) with ordinality as given (item, position)
order by position;

-- name: update_context
update contexts
set key = %(new_key)s, body = %(body)s::json, revision = %(revision)s, updated_at = now()
where dataset = %(name)s and key = %(key)s;

-- name: delete_context
delete from contexts where dataset = %(name)s and key = %(key)s;

-- name: delete_contexts
delete from contexts where dataset = %(name)s;
