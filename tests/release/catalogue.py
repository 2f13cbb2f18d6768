"""The definition of every object in a database, to compare two schemas."""

# Each query gives a name and a definition. A table's columns may differ in order, since a migration can only append.
CATALOGUE = {
    "relation": """
        select relname, concat_ws(' ', relkind, relpersistence, reloptions)
        from pg_class where relnamespace = 'public'::regnamespace""",
    "column": """
        select table_name || '.' || column_name,
               concat_ws(' ', format_type(atttypid, atttypmod), collation_name, 'nullable', is_nullable,
                         column_default, identity_generation, generation_expression, attstorage, attcompression)
        from information_schema.columns
        join pg_attribute on attrelid = format('%I.%I', table_schema, table_name)::regclass and attname = column_name
        where table_schema = 'public'""",
    "constraint": """
        select conrelid::regclass || '.' || conname, pg_get_constraintdef(oid)
        from pg_constraint where connamespace = 'public'::regnamespace and contype <> 'n'""",
    "index": "select indexname, indexdef from pg_indexes where schemaname = 'public'",
    "function": """
        select oid::regprocedure::text, pg_get_functiondef(oid)
        from pg_proc where pronamespace = 'public'::regnamespace""",
    "trigger": """
        select tgname, concat_ws(' ', pg_get_triggerdef(oid), tgenabled) from pg_trigger where not tgisinternal""",
    "view": "select viewname, definition from pg_views where schemaname = 'public'",
    "version": "select 'schema_version', version::text from schema_version",
}


def catalogue(db):
    found = {}
    for sort, query in CATALOGUE.items():
        rows = db.execute(f"select * from ({query}) as objects (name, definition)").fetchall()
        assert rows, sort
        found |= {f"{sort} {row['name']}": row["definition"] for row in rows}
    return found
