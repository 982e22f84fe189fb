//! The shared table of records. Whatever it loses must count as unseen.

use crate::rig::{FUNCTION, Sight, key, mutant, sight, tracing};
use mutest_core::switch::{self, Code, shared, shared_memory::function_index};
use std::{collections::BTreeSet, thread};

#[test]
fn a_site_that_runs_too_often_is_no_longer_fully_seen() {
    let site = key(Code::Other);
    let sight_after = |runs: usize| {
        let record = tracing().record(|| (0..runs).for_each(|_| _ = switch::either(site, 1, 1)));
        sight(&record, 1)
    };
    assert_eq!(
        [19_999, 20_000, 30_000, 1].map(sight_after),
        [Sight::Same, Sight::Unseen, Sight::Unseen, Sight::Same]
    );
    assert_eq!(
        mutant(site, 1).value(|| (0..30_000).map(|_| switch::either(site, 0, 1)).sum::<u32>()),
        30_000
    );
}

#[test]
fn a_record_whose_writer_died_rules_nothing_out() {
    let (site, setup) = (key(Code::Other), tracing());
    // SAFETY: this runs in a process of its own.
    let die = || shared().unwrap().note(site, |_| unsafe { libc::_exit(0) });
    assert_eq!(sight(&setup.apart(die).records[&site], 1), Sight::Unseen);
    assert_eq!(sight(&setup.run(|| switch::either(site, 1, 1)).records[&site], 1), Sight::Same);
}

#[test]
fn sites_that_share_a_place_keep_their_own_records_on_all_threads() {
    let sites = Vec::from_iter((1..=400).map(|function| switch::site_key(function, u64::from(u32::MAX), 0)));
    let run = tracing().run(|| {
        let note_all = || sites.iter().for_each(|&site| _ = shared().unwrap().note(site, |it| it.ties += 1));
        thread::scope(|scope| [scope.spawn(note_all), scope.spawn(note_all)].map(drop));
        BTreeSet::from_iter(shared().unwrap().sites_reached())
    });
    assert_eq!(run.result.unwrap(), BTreeSet::from_iter(sites.iter().map(|&site| (site, false))));
    let is_whole_or_unseen = |site| run.records[site].ties == 2 || !run.records[site].saw_all_of(1);
    assert!(sites.iter().all(is_whole_or_unseen));
}

#[test]
fn entries_are_listed_in_order_and_then_forgotten() {
    let functions = [0xffff, 0, 127, 128, 5000].map(|site| switch::site_key(FUNCTION, site, 0));
    let setup = tracing();
    assert_eq!(setup.run(|| functions.map(switch::enter)).entered, [0, 127, 128, 5000, 0xffff]);
    assert_eq!(setup.run(|| switch::enter(functions[2])).entered, [function_index(functions[2])]);
}

#[test]
fn a_key_keeps_its_function_its_site_and_its_code_apart() {
    let key = switch::site_key(0xab_cdef, 0xffff_1234_5678, Code::Lt as u8);
    assert_eq!((switch::function_of(key), function_index(key), Code::of(key)), (0xab_cdef, 0x5678, Code::Lt));
    assert_eq!(key >> 8 & 0xffff_ffff, 0x1234_5678);
}

#[test]
fn the_log_keeps_what_fits_and_drops_an_entry_that_does_not() {
    let run = tracing().run(|| {
        for entry in ["é", &"x".repeat(8 << 20), "", "b"] {
            shared().unwrap().append_to_log(entry);
        }
    });
    assert_eq!(run.log, "éb");
}
