/** A whole service as a stream of its structures' items: the stream's format, and writing and restoring a backup. */
package io.pgas.collections.internal.backup;
