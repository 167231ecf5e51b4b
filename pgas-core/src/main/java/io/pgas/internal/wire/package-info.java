/** How numbers, texts and bytes are written in a message. */
package io.pgas.internal.wire;
