#[derive(Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}
