//! The abstract integers hold every concrete result.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A set that holds `members`, widened after the first `exact` of them.
fn set(members: &[i64], exact: usize) -> Ints {
    members.iter().enumerate().fold(Ints::default(), |set, (i, &n)| {
        if i < exact { set.join(&Ints::of(&n.into())) } else { set.widen(&Ints::of(&n.into())) }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_operation_keeps_every_concrete_result(
        left in prop::collection::vec(-40i64..40, 1..24),
        right in prop::collection::vec(-9i64..9, 1..5),
        scale in 1i64..5,
        exact in 1usize..30,
    ) {
        use Arithmetic::*;
        let left: Vec<i64> = left.iter().map(|n| n * scale + 1).collect();
        let (a, b) = (set(&left, exact), set(&right, exact % 5));
        let results = [Add, Subtract, Multiply, Divide, Remainder].map(|op| (op, a.apply(op, &b)));
        for (x, y) in left.iter().flat_map(|&x| right.iter().map(move |&y| (BigInt::from(x), BigInt::from(y)))) {
            for (op, result) in &results {
                let undefined = y.is_zero() && matches!(op, Divide | Remainder);
                prop_assert!(undefined || result.contains(&calculate(*op, &x, &y)), "{x} {op:?} {y}");
            }
            prop_assert!(x != y || a.meet(&b).contains(&x));
            prop_assert!(x == y || a.without(&y).contains(&x));
            prop_assert!(x >= y || a.ordered(Order::Less, &b).contains(&x));
            prop_assert!(x < y || a.ordered(Order::AtLeast, &b).contains(&x));
        }
    }
}
