// The error function.

#if BITS == 32
static T FOR_T(cpu_erf)(T x) {
  const T size = fabs(x);
  const T z = x * x;
  const T p_high = (2.0500877e-6f * z + 0.00028488346f) * z + 0.003765637f;
  const T q_high = (3.8091755e-5f * z + 0.0011625409f) * z + 0.014969257f;
  const T p = ((p_high * z + 0.052748784f) * z + 0.19040689f) * z + 1.1283791f;
  const T q = ((q_high * z + 0.11410929f) * z + 0.50207645f) * z + 1;
  const T y = size * (p / q);
  return FOR_T(times_sign)((size > 3.92f) | (y > 1) ? (T)1 : y, x);
}
#else
static T FOR_T(cpu_erf)(T x) { return erf(x); }
#endif
