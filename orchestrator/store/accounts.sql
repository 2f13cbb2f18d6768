-- name: lock_label
select pg_advisory_xact_lock(hashtextextended('account ' || %(label)s, 0));

-- name: namesakes
select a.name, a.config, cardinality(others) > 0 as others_use_it,
       exists (select from sweeps s
               where s.id = any(others) and (not s.enqueued or is_deciding(s.id) or (
                   select sum(unreplied) > 0 from tallies where sweep_id = s.id and generation = s.generation)))
           as others_have_work
from accounts a,
     lateral (select array(select sweep_id from routes
                           where account = a.name and sweep_id is distinct from %(sweep)s::integer) as others) as users
where a.label = %(label)s order by a.name;

-- name: halt_redirected_routes
-- A sweep's prompts must not go to a server that its own file never named.
insert into halts
select r.sweep_id, r.model, r.account,
       format('Account %%s was pointed at another server since this sweep began. Resume it to use the new one.', a.name)
from accounts a join routes r on r.account = a.name
where a.name = %(name)s and (
    exists (select from unnest('{provider,base_url,account_id}'::text[]) as field
            where a.config -> field is distinct from %(config)s::jsonb -> field)
    or (a.config @> '{"api": "completions"}') <> (%(config)s::jsonb @> '{"api": "completions"}'))
on conflict do nothing;

-- name: store_account
insert into accounts (name, label, config, concurrency, day_zone)
values (%(name)s, %(label)s, %(config)s, %(concurrency)s, %(day_zone)s)
on conflict (name) do update
set config = excluded.config, concurrency = excluded.concurrency, day_zone = excluded.day_zone,
    updated_at = greatest(now(), accounts.updated_at + interval '1 ms');  -- workers keep the latest, whatever the clock did
