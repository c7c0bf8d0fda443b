// The geometry of a tour: orthonormal frames, and the shortest paths between them.

/** @typedef {number[]} Vector */
/** @typedef {Vector[]} Frame Two orthonormal vectors: the plot's x and y directions. */
/**
 * @typedef {object} Geodesic The shortest path between two planes.
 * @property {Frame} directions The first plane's principal directions.
 * @property {Vector[]} tangents The unit vector that each direction rotates towards.
 * @property {number[]} angles The principal angles.
 * @property {number} inPlaneAngle The angle from the plot's axes to `directions`.
 * @property {number} length
 */

const SEGMENT_COUNT = 16;

/** @param {Vector} a @param {Vector} b */
export function dot(a, b) {
  return a.reduce((sum, value, i) => sum + value * b[i], 0);
}

/** The linear combination s a + t b. @param {number} s @param {Vector} a @param {number} t @param {Vector} b */
function combineVectors(s, a, t, b) {
  return a.map((value, i) => s * value + t * b[i]);
}

/** @param {Vector} vector */
function normalizeVector(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

/** One Gram-Schmidt step. @param {Vector} vector @param {Vector[]} basis */
function orthonormalizeVector(vector, basis) {
  return normalizeVector(
    basis.reduce((v, b) => combineVectors(1, v, -dot(v, b), b), vector),
  );
}

/** @param {Vector[]} vectors @returns {Frame} */
export function orthonormalizeFrame([a, b]) {
  return [normalizeVector(a), orthonormalizeVector(b, [normalizeVector(a)])];
}

/** Rotate a frame within its own plane. @param {Frame} frame @param {number} angle */
function rotateFrame([a, b], angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [combineVectors(cos, a, sin, b), combineVectors(-sin, a, cos, b)];
}

/** @param {Frame} start @param {Frame} target @returns {Geodesic} */
export function computeGeodesic(start, target) {
  // The singular vectors of a 2 by 2 matrix have a closed form.
  const [p, q] = start.map((a) => target.map((b) => dot(a, b)));
  const inPlaneAngle = Math.atan2(2 * dot(p, q), dot(p, p) - dot(q, q)) / 2;
  const directions = rotateFrame(start, inPlaneAngle);
  const [u, v] = target;
  const projections = directions.map((a) => combineVectors(dot(a, u), u, dot(a, v), v));
  // In three dimensions two planes share a line, whose angle must be exactly 0.
  const angles = projections
    .map((projection) => Math.acos(Math.min(Math.hypot(...projection), 1)))
    .map((angle) => (angle < 1e-6 ? 0 : angle));
  const tangents = projections.map((vector) =>
    orthonormalizeVector(vector, directions),
  );
  return { directions, tangents, angles, inPlaneAngle, length: Math.hypot(...angles) };
}

/** @param {Geodesic} geodesic @param {number} fraction From 0 to 1. */
export function interpolateFrame(
  { directions, tangents, angles, inPlaneAngle },
  fraction,
) {
  const frame = angles.map((angle, i) =>
    combineVectors(
      Math.cos(fraction * angle),
      directions[i],
      Math.sin(fraction * angle),
      tangents[i],
    ),
  );
  return rotateFrame(frame, -inPlaneAngle);
}

/** A seeded path through random planes, the same for every reader. @param {Frame} start */
export function createTourPath(start) {
  let seed = 20_240_229;
  const sampleUniform = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const sampleNormal = () =>
    Math.sqrt(-2 * Math.log(sampleUniform())) * Math.cos(2 * Math.PI * sampleUniform());
  const sampleVector = () => start[0].map(sampleNormal);
  /** @type {Geodesic[]} */
  let segments = [];

  /** Replace the path with one that starts at `frame`. @param {Frame} frame */
  const generateSegments = (frame) => {
    segments = [];
    for (let current = frame; segments.length < SEGMENT_COUNT; ) {
      const target = orthonormalizeFrame(current.map(sampleVector));
      const segment = computeGeodesic(orthonormalizeFrame(current), target);
      segments.push(segment);
      current = interpolateFrame(segment, 1);
    }
  };
  const getLength = () => segments.reduce((sum, segment) => sum + segment.length, 0);

  /** @param {number} fraction The position on the path, from 0 to 1. */
  const getFrame = (fraction) => {
    let distance = fraction * getLength();
    let i = 0;
    while (i < SEGMENT_COUNT - 1 && distance > segments[i].length)
      distance -= segments[i++].length;
    return interpolateFrame(segments[i], distance / segments[i].length);
  };

  /**
   * Rotate the whole path, so that the projection of `vector` moves by `offset`.
   * Playback then continues smoothly from the new frame.
   * @param {number} fraction @param {Vector} vector @param {number[]} offset
   */
  const rotatePath = (fraction, vector, offset) => {
    const frame = getFrame(fraction);
    const direction = normalizeVector(vector);
    const projection = frame.map((axis, i) => dot(axis, direction) + offset[i]);
    const radius = Math.min(Math.hypot(...projection), 0.9999);
    const [x, y] = normalizeVector(projection);
    // The perturbation defines a normal for a direction that lies in the plane.
    const perturbed = combineVectors(1, direction, 1e-7, sampleVector());
    const normal = orthonormalizeVector(orthonormalizeVector(perturbed, frame), frame);
    const inPlane = combineVectors(x, frame[0], y, frame[1]);
    const target = combineVectors(radius, inPlane, Math.sqrt(1 - radius ** 2), normal);
    // Two reflections compose the rotation that maps `target` to `direction`.
    const reflections = [
      normalizeVector(combineVectors(1, target, 1, direction)),
      direction,
    ];
    /** @param {Vector} input */
    const rotateVector = (input) =>
      reflections.reduce((v, n) => combineVectors(1, v, -2 * dot(v, n), n), input);
    for (const segment of segments) {
      segment.directions = segment.directions.map(rotateVector);
      segment.tangents = segment.tangents.map(rotateVector);
    }
  };

  generateSegments(start);
  return { generateSegments, getLength, getFrame, rotatePath };
}
