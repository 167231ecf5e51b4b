/** Windows: a segment on every rank, with fences and a reader-writer lock for each part. */
package io.pgas.internal.window;
