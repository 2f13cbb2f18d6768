-- The database and its two roles. The superuser runs this at every `up`, so it can be repeated, and in any order with
-- `orchestrator migrate`.
--   infersweep  owns the schema, and is no superuser: its password goes to every worker.
--   grafana     reads the public views, and nothing else.
\set ON_ERROR_STOP on
\getenv owner_password DATABASE_PASSWORD
\getenv grafana_password GRAFANA_DATABASE_PASSWORD
set client_min_messages = warning;

select format('create role %I', name) from unnest('{infersweep,grafana}'::text[]) as name
where name not in (select rolname from pg_roles) \gexec
alter role infersweep login password :'owner_password';
alter role grafana login password :'grafana_password' connection limit 10;
alter role grafana set search_path = dashboards;
alter role grafana set statement_timeout = '60s';

select 'create database infersweep owner infersweep encoding utf8 template template0'
where not exists (select from pg_database where datname = 'infersweep') \gexec
revoke all on database infersweep, postgres, template1 from public;
grant connect on database infersweep to grafana;

\connect infersweep
set client_min_messages = warning;
begin;
revoke all on schema public from public;

-- The public views call functions that read tables with the caller's rights, so a grant on the views is not enough,
-- and a grant on the tables is too much. Grafana gets a twin of each view instead, which reads it as its owner.
-- No twin depends on its view, so none stands in the way of a migration or a restore.
create schema if not exists dashboards;
grant usage on schema dashboards to grafana;

create or replace function dashboards.read_view(the_view text, the_sweep text) returns setof record
language plpgsql stable security definer set search_path = public, pg_temp as $$
begin
    if not exists (select from pg_views where schemaname = 'public' and viewname = the_view) then
        raise insufficient_privilege using message = format('%s is not a public view', the_view);
    end if;
    return query execute format('select * from public.%I', the_view)
                         || case when the_sweep is null then '' else format(' where sweep = %L', the_sweep) end;
end $$;
alter function dashboards.read_view owner to infersweep;

create or replace function dashboards.sweep_names() returns setof text
language plpgsql stable security definer set search_path = public, pg_temp as $$
begin
    return query select sweep from sweep_coverage;
end $$;
alter function dashboards.sweep_names owner to infersweep;

-- A twin takes `sweep` from the list of names, so `where sweep = ...` computes no other sweep.
create or replace procedure dashboards.make_twins() language plpgsql
set search_path = pg_catalog, pg_temp set infersweep.making_twins = on as $$
declare
    v record;
begin
    for v in select viewname from pg_views where schemaname = 'dashboards' loop
        execute format('drop view dashboards.%I', v.viewname);
    end loop;
    for v in
        select relname as name, bool_or(by_sweep) as by_sweep,
               string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' order by attnum) as types,
               string_agg(format('%s.%I', case when by_sweep then 'names' else 'source' end, attname), ', '
                          order by attnum) as columns
        from pg_class c join pg_namespace n on n.oid = relnamespace join pg_attribute on attrelid = c.oid,
             lateral (select attname = 'sweep') as this (by_sweep)
        where nspname = 'public' and relkind = 'v' and attnum > 0
        group by relname
    loop
        execute format(
            'create view dashboards.%I as select %s from %s dashboards.read_view(%L, %s) as source (%s)',
            v.name, v.columns, case when v.by_sweep then 'dashboards.sweep_names() as names (sweep),' end,
            v.name, case when v.by_sweep then 'names.sweep' else 'null' end, v.types);
        execute format('grant select on dashboards.%I to grafana', v.name);
    end loop;
end $$;

create or replace function dashboards.follow_views() returns event_trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    if current_setting('infersweep.making_twins', true) is distinct from 'on' then
        call dashboards.make_twins();
    end if;
end $$;
revoke all on routine dashboards.make_twins, dashboards.follow_views from public;

drop event trigger if exists follow_views;
call dashboards.make_twins();
create event trigger follow_views on ddl_command_end
    when tag in ('CREATE VIEW', 'ALTER VIEW', 'DROP VIEW') execute function dashboards.follow_views();
commit;
