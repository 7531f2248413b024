#include <filters.h>

int main() { setRadius(3); }
