//! Operations whose arguments are numbers. Each range is written once, for the check, the error and the help.

use super::fraction;

/// Declares an operation's type, a `new` that checks its arguments, and its flag's [`Spec`](super::Spec).
///
/// Each argument is `field "NAME": LOW to HIGH`, then `= DEFAULT` if it may be left out, then
/// `and odd` if it is the side of a window.
macro_rules! numeric_operation {
    (
        $(#[$doc:meta])* $name:ident, $spec:ident = $flag:literal $value_name:literal, $help:literal,
        $($field:ident $label:literal: $low:literal to $high:literal $(= $default:literal)? $(and $rule:ident)?),+ $(,)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $($field: f64),+
        }

        impl $name {
            /// Checks the arguments:
            $(#[doc = concat!("- `", stringify!($field), "` from ", $low, " to ", $high $(, " and ", stringify!($rule))?)])+
            pub fn new($($field: f64),+) -> Result<Self, String> {
                $(if !((f64::from($low)..=f64::from($high)).contains(&$field) $(&& $crate::ops::numeric::$rule($field))?) {
                    return Err(concat!("expected ", $label, " from ", $low, " to ", $high $(, " and ", stringify!($rule))?).into());
                })+
                Ok(Self { $($field),+ })
            }
        }

        pub(in crate::ops) const $spec: $crate::ops::Spec = $crate::ops::Spec {
            flag: $flag,
            value_name: Some($value_name),
            help: concat!($help $(, "; ", $label, " from ", $low, " to ", $high $(, " and ", stringify!($rule))? $(, ", by default ", $default)?)+),
            parse: |text| {
                let mut numbers = $crate::ops::numeric::numbers(text);
                let [$($field),+] = [$(numbers.next()$(.or(Some(f64::from($default))))?.ok_or(
                    concat!($label, " is missing; expected ", $value_name, ", with ", $label, " from ", $low, " to ", $high)
                )?),+];
                match numbers.next() {
                    None => Ok(vec![std::sync::Arc::new($name::new($($field),+)?)]),
                    Some(_) => Err(concat!("too many numbers: expected only ", $value_name, "; a decimal has a point, as in 0.5").into()),
                }
            },
        };
    };
}

pub(super) use numeric_operation;

/// The numbers of a comma-separated list. Anything else in it gives a NaN, which is in no range.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = f64> {
    text.split(',')
        .map(|number| fraction(number).unwrap_or(f64::NAN))
}

pub(super) fn odd(number: f64) -> bool {
    number % 2.0 == 1.0
}
