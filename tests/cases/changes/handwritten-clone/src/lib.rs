#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    row: u8,
    number: u8,
}

impl Seat {
    pub fn new(row: u8, number: u8) -> Self {
        Self { row, number }
    }

    pub fn row(&self) -> u8 {
        self.row
    }

    pub fn number(&self) -> u8 {
        self.number
    }
}

#[test]
fn a_seat_has_its_row() {
    assert_eq!(Seat::new(3, 4).row(), 3);
}
