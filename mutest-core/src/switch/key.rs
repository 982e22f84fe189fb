//! A site's key: its high bits come from its function, its middle bits from the site, and its low byte is a tag.

const FUNCTION_SHIFT: u32 = 40;

pub fn site_key(function: u64, site: u64, tag: u8) -> u64 {
    function << FUNCTION_SHIFT | (site & 0xffff_ffff) << 8 | tag as u64
}

/// Two functions may share this by chance, which costs only speed.
#[inline(always)]
pub fn function_of(key: u64) -> u64 {
    key >> FUNCTION_SHIFT
}
