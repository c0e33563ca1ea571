/* Elementary functions on the host, from exactly rounded operations alone: libm's bits differ between
 * machines. */
#ifndef LT_OPERATORS_ALGEBRA_ELEMENTARY_H
#define LT_OPERATORS_ALGEBRA_ELEMENTARY_H

/* Both are good to two units in the last place, and take any argument as libm's do. */
double lt_log(double x);
double lt_exp(double x);

/* The real and imaginary part of exp(i pi quarters / 2). */
void lt_phase_of_quarters(double quarters, double phase[2]);

#endif
