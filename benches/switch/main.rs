//! The same code plain, instrumented with no mutant on, and with one on elsewhere or at its hottest site; and the cost of a flip.

use criterion::{Criterion, criterion_group, criterion_main};
use mutest::{Mutant, Operator};
use std::hint::black_box;

#[path = "workloads.rs"]
mod plain;
mutest::mutate_file!(
    #[allow(clippy::duplicate_mod)]
    mod workloads;
);

fn boundary_mutant(function: &str) -> Mutant {
    let is_it = |mutant: &Mutant| {
        mutant.function().ends_with(function)
            && mutant.operator() == Operator::Comparison
            && mutant.replacement().contains(">=")
    };
    mutest::mutants().into_iter().find(is_it).expect("each workload has a `>`")
}

fn compare<Input: ?Sized, Output>(
    criterion: &mut Criterion,
    name: &str,
    input: &Input,
    [plain, instrumented]: [fn(&Input) -> Output; 2],
    hottest_function: &str,
) {
    let mut group = criterion.benchmark_group(name);
    let mut measure = |name, workload: fn(&Input) -> Output| {
        group.bench_function(name, |bencher| bencher.iter(|| black_box(workload)(black_box(input))));
    };
    measure("plain", plain);
    measure("no mutant on", instrumented);
    let elsewhere = if hottest_function == "capped" { "operand" } else { "capped" };
    mutest::with_mutant(&boundary_mutant(elsewhere), || measure("a mutant elsewhere", instrumented));
    mutest::with_mutant(&boundary_mutant(hottest_function), || measure("a mutant here", instrumented));
}

fn switch(criterion: &mut Criterion) {
    let values: Vec<u32> = (0..10_000).map(|index| index * 7_919 % 1_000).collect();
    let text = ["12*(345-67)+8*9*(10+11)-2026"; 400].join("+");
    compare(criterion, "tight loop", &values[..], [plain::tight_loop, workloads::tight_loop], "tight_loop");
    compare(criterion, "parser", &text[..], [plain::parser, workloads::parser], "operand");
    compare(criterion, "small calls", &values[..], [plain::small_calls, workloads::small_calls], "capped");

    let mutant = boundary_mutant("capped");
    criterion.bench_function("flip on and off", |bencher| {
        bencher.iter(|| mutest::with_mutant(black_box(&mutant), || ()));
    });
}

criterion_group!(benches, switch);
criterion_main!(benches);
