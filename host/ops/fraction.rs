//! Numbers that may be written as percentages.

/// Reads `0.25` or `25%`.
pub(super) fn fraction(text: &str) -> Option<f64> {
    match text.trim().strip_suffix('%') {
        Some(percent) => percent
            .trim()
            .parse()
            .ok()
            .map(|percent: f64| percent / 100.0),
        None => text.trim().parse().ok(),
    }
}
