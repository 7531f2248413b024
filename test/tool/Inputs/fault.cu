__constant__ int Limit;

void upload(int Value) { cudaMemcpyToSymbol("Limit", &Value, sizeof(Value)); }
