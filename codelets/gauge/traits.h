/* What operators may know of a gauge field's content. A trait lets a kernel save work, and changes no bit. */
#ifndef LT_CODELETS_GAUGE_TRAITS_H
#define LT_CODELETS_GAUGE_TRAITS_H

/* Each link's third row is, to the bit, what with_third_row() makes of the other two. */
enum { LT_THIRD_ROWS_FOLLOW = 1 };

#endif
