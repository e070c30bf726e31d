//! The questions that code a block (T.81, annexes F and G), asked without keeping its values.
//!
//! Each function gives `None` for answers that no encoder would give.

use super::coder::{Coder, Estimate};

/// Where the estimates for the lengths of values start. Those for their bits come 14 later.
const DC_LENGTHS: usize = 20;
const AC_LENGTHS: [usize; 2] = [189, 217];

/// The estimates of one table, and the bounds that sort its questions.
#[derive(Clone, Copy)]
pub struct Table {
    estimates: [Estimate; 256],
    conditioning: u8,
}

impl Table {
    pub fn new(conditioning: u8) -> Self {
        Self {
            estimates: [Estimate::default(); 256],
            conditioning,
        }
    }

    fn ask(&mut self, coder: &mut Coder, question: usize) -> bool {
        coder.decide(&mut self.estimates[question])
    }

    /// Passes the rest of a value of at least `top`, and gives its highest bit.
    fn magnitude(&mut self, coder: &mut Coder, mut at: usize, mut top: u32) -> Option<u32> {
        while self.ask(coder, at) {
            (at, top) = (at + 1, Some(top * 2).filter(|&top| top < 0x8000)?);
        }
        for _ in 0..top.ilog2() {
            self.ask(coder, at + 14);
        }
        Some(top)
    }

    /// Passes a block's mean. `context` sorts the last difference, and so does the result.
    pub fn mean(&mut self, coder: &mut Coder, context: usize) -> Option<usize> {
        if !self.ask(coder, context) {
            return Some(0);
        }
        let sign = usize::from(self.ask(coder, context + 1));
        let top = match self.ask(coder, context + 2 + sign) {
            true => self.magnitude(coder, DC_LENGTHS, 1)?,
            false => 0,
        };
        let [small, large] =
            [self.conditioning & 15, self.conditioning >> 4].map(|bit| 1 << bit >> 1);
        Some(match top {
            _ if top < small => 0,
            _ if top > large => 12 + 4 * sign,
            _ => 4 + 4 * sign,
        })
    }

    /// Passes the coefficients from `first` to `last`. `nonzero` has a bit for each that is known.
    pub fn details(
        &mut self,
        coder: &mut Coder,
        [first, last]: [usize; 2],
        refines: bool,
        nonzero: &mut u64,
    ) -> Option<()> {
        let known = if refines {
            *nonzero & u64::MAX >> (63 - last)
        } else {
            0
        };
        let mut may_end = true;
        for index in first..=last {
            let at = 3 * (index - 1);
            if may_end && known >> index == 0 && self.ask(coder, at) {
                return Some(());
            }
            may_end = true;
            if known >> index & 1 != 0 {
                self.ask(coder, at + 2);
            } else if self.ask(coder, at + 1) {
                *nonzero |= 1 << index;
                coder.toss();
                if !refines && self.ask(coder, at + 2) && self.ask(coder, at + 2) {
                    let is_high = index > self.conditioning.into();
                    self.magnitude(coder, AC_LENGTHS[usize::from(is_high)], 2)?;
                }
            } else {
                may_end = false;
            }
        }
        may_end.then_some(())
    }
}
