package io.gpufn.catalyst.call;

/** Marks an expression whose calls are a fallback, and so are never computed ahead in batches. */
public interface RarelyEvaluated {}
