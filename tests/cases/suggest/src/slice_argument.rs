pub fn needs_crate(weights: &[u32]) -> bool {
    weights.len() >= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_parcel_needs_no_crate() {
        assert!(!needs_crate(&[20]));
    }
}
