mutest::mutate_file!("orders.rs");

mutest::mutate_file!(mod one; mod two;);

mutest::mutate_file!(
    mod inline {
        pub fn total() {}
    }
);

fn main() {
    inline::total();
}
