//! A small store against a real PostgreSQL on loopback, whose port `.ci/run` gives in `POSTGRES_PORT`.

use super::*;

const SEED: &str = "drop table if exists notes; create table notes (owner text, id int, primary key (owner, id)); \
    insert into notes select 'colleague', generate_series(1, 5);";

fn psql(port: &str, database: &str, statement: &str) -> String {
    let mut psql = Command::new("psql");
    psql.args(["-XqAt", "-h", "127.0.0.1", "-U", "postgres", "-p", port, "-d", database, "-c", statement]);
    Outcome::of(&mut psql).exits(0).stdout
}

#[test]
#[ignore = "needs PostgreSQL"]
fn rows_are_safe_by_default_and_verdicts_are_a_rebuilds_with_reset() {
    let port = std::env::var("POSTGRES_PORT").expect("`.ci/with-postgres` starts the server");
    let project = case("postgres-store");
    for database in ["notes_0", "notes_1"] {
        psql(&port, "postgres", &format!("drop database if exists {database}"));
        psql(&port, "postgres", &format!("create database {database}"));
        psql(&port, database, SEED);
    }
    let rows = || psql(&port, "notes_0", "select * from notes order by id");
    let (seeded, variables) = (rows(), [("POSTGRES_PORT", port.clone())]);

    project.mutest_with(&variables, &[]).exits(0).says(&format!("127.0.0.1:{port}"));
    assert_eq!(project.report().statuses_in("purge"), ["Ignored"]);
    assert_eq!(rows(), seeded);

    project.write("seed.sql", SEED);
    let with_slots = |slots: usize| {
        let reset = format!("psql -Xq -h 127.0.0.1 -U postgres -p {port} -d notes_$MUTEST_SLOT -f seed.sql");
        project.write(
            "mutest.toml",
            format!("connect = ['127.0.0.1:{port}']\nreset = '{reset}'\nslots = {slots}"),
        );
        project.mutest_with(&variables, &["--jobs=2"]).exits(0);
        project.report().verdicts()
    };
    assert_eq!(with_slots(1), with_slots(2));
    assert_eq!(project.report().statuses_in("quota"), ["Survived"]);
    assert_eq!(project.report().mutant("note.0 == owner", "note.0 != owner").status, "Killed");
    project.mutest_with(&variables, &["verify"]).exits(0).says("0 differences");
    assert_eq!(rows(), seeded);
}
