const UNIT: u32 = 250;

pub fn quote(items: u32) -> u32 {
    items * UNIT
}

pub fn receipt(cents: u32) -> String {
    format!("Total: {}.{:02}", cents / 100, cents % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn receipt_reads_well() {
        insta::assert_snapshot!(receipt(1_205));
    }
}
