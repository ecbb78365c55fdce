import { add, constant, cos, mul, reshape, reverse, sin, toFloat } from '../graph/ops.js';
import { ANY, type Tensor } from '../graph/tensor.js';

/**
 * Rotary positions (Su et al., 2021). Each value in the first half of a head makes a pair with one in the second half,
 * and each pair is turned by an angle that grows with the token's position, at a speed of its own.
 */

/** Gives the function that turns queries or keys, [tokens, heads × width]. */
export function rotation(positions: Tensor, heads: number, width: number, base: number): (states: Tensor) => Tensor {
  const half = width / 2;
  // They are rounded as PyTorch rounds them, since a far position magnifies the last digit.
  const speeds = Array.from({ length: half }, (_, pair) => 1 / Math.fround(base ** Math.fround(pair / half)));
  // Negating the first half's angles gives its sines the sign that a rotation needs.
  const signed = constant([...speeds.map((speed) => -speed), ...speeds], [2, half]);
  const angles = mul(reshape(toFloat(positions), [ANY, 1, 1, 1]), signed);
  const [cosines, sines] = [cos(angles), sin(angles)];
  return (states) => {
    const halves = reshape(states, [ANY, heads, 2, half]);
    return reshape(add(mul(halves, cosines), mul(reverse(halves, 2), sines)), states.shape);
  };
}
