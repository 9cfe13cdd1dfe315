// Reads one record of inputs for each clock, and writes the outputs seen before that clock's edge.
#include <cstdio>

#include "Vtop.h"

int main() {
    Vtop top;
    while (fread(&top.stimulus, sizeof top.stimulus, 1, stdin) == 1) {
        top.clk = 0;
        top.eval();
        fwrite(&top.response, sizeof top.response, 1, stdout);
        top.clk = 1;
        top.eval();
    }
}
