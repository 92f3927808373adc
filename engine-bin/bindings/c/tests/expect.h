#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#include <ninegrid.h>

static inline void expect(bool holds, const char *what, int line) {
    if (!holds) {
        (void)fprintf(stderr, "line %d: not so: %s (last error: %s)\n", line, what, ng_last_error());
        abort();
    }
}

#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define OK(call) EXPECT((call) == NG_STATUS_OK)

#endif
