//! Constants that are promoted, and places that cannot be borrowed.

type Count = u32;
#[repr(C, packed)]
struct Packet { tag: u8, words: [u32; 2], count: Count }
const TABLE: [u32; 2] = [7, 8];
const LIMIT: u32 = 3;
const origin: (u32, u32) = (0, 1);
const ceiling: u32 = 9;

fn double(value: u32) -> u32 { value * 2 }
fn element() -> &'static u32 { &TABLE[1] }
fn handlers() -> &'static [(u32, fn(u32) -> u32)] { &[(1, double as fn(u32) -> u32)] }
fn sizes() -> &'static [usize] { &[size_of::<u32>(), 1] }
fn bound_by_reference() -> &'static u32 { let ref kept = 5; kept }
fn matched_by_reference() -> &'static u32 { match Some(5) { Some(ref kept) => kept, None => &0 } }
fn borrowed_by_a_method() -> (&'static u32, &'static u32) { use std::borrow::Borrow; (LIMIT.borrow(), 4u32.borrow()) }
fn range_end() -> &'static u32 { (1..=4).end() }
fn lower_case_constants(value: u32) -> bool { origin.1 == value && ceiling.min(value) == 1 }
fn packed(packet: &mut Packet, more: Count) -> bool {
    packet.words[double(0) as usize] += 1;
    packet.words[1] += 1;
    packet.words[0] == 2 && packet.words[1].min(more) < packet.count
}
impl Packet { fn add(&mut self, more: Count) { self.count += more; } }

fn main() {
    assert_eq!((element(), handlers()[0].0, sizes()), (&8, 1, &[4, 1][..]));
    assert_eq!((bound_by_reference(), matched_by_reference(), range_end()), (&5, &5, &4));
    assert_eq!(borrowed_by_a_method(), (&3, &4));
    assert!(lower_case_constants(1));
    let mut packet = Packet { tag: 0, words: [1, 1], count: 1 };
    packet.add(2);
    assert!(packed(&mut packet, 5));
}
