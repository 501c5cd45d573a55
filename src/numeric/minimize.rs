//! Minimising a function of one variable.

/// An interval that holds a minimum, found by walking downhill from `start` in doubling steps.
pub(crate) fn bracket(function: impl Fn(f64) -> f64, start: f64, step: f64) -> (f64, f64) {
    let (mut behind, mut here) = ((start, function(start)), (start + step, function(start + step)));
    if here.1 > behind.1 {
        std::mem::swap(&mut behind, &mut here);
    }
    for _ in 0..60 {
        let ahead = here.0 + 2.0 * (here.0 - behind.0);
        let value = function(ahead);
        if value >= here.1 {
            return (behind.0.min(ahead), behind.0.max(ahead));
        }
        (behind, here) = (here, (ahead, value));
    }
    (here.0, here.0)
}

/// A minimum between `low` and `high`, to about `tolerance`: golden sections sped up by parabolas,
/// after Brent (1973), "Algorithms for Minimization without Derivatives".
pub(crate) fn minimize(function: impl Fn(f64) -> f64, (mut low, mut high): (f64, f64), tolerance: f64) -> f64 {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let first = low + GOLDEN * (high - low);
    // The three lowest points so far, the lowest first, and the lengths of the last two steps.
    let (mut points, mut steps) = ([(first, function(first)); 3], [0.0f64; 2]);
    for _ in 0..200 {
        let [best, second, third] = points;
        let longer_side = if best.0 - low > high - best.0 { low - best.0 } else { high - best.0 };
        if longer_side.abs() <= 2.0 * tolerance {
            break;
        }
        let (near, far) = ((best.0 - second.0) * (best.1 - third.1), (best.0 - third.0) * (best.1 - second.1));
        let to_vertex = ((best.0 - third.0) * far - (best.0 - second.0) * near) / (2.0 * (near - far));
        let trusted = to_vertex.abs() < 0.5 * steps[1] && best.0 + to_vertex > low && best.0 + to_vertex < high;
        let step = if trusted { to_vertex } else { GOLDEN * longer_side };
        steps = [step.abs(), if trusted { steps[0] } else { longer_side.abs() }];
        let x = best.0 + if step.abs() < tolerance { tolerance.copysign(longer_side) } else { step };
        let new = (x, function(x));
        let (better, worse) = if new.1 < best.1 { (new, best) } else { (best, new) };
        if worse.0 < better.0 {
            low = worse.0
        } else {
            high = worse.0
        }
        if new.1 < best.1 || new.1 <= second.1 || second.0 == best.0 {
            points = [better, worse, second];
        } else if new.1 <= third.1 || third.0 == best.0 || third.0 == second.0 {
            points[2] = new;
        }
    }
    points[0].0
}
