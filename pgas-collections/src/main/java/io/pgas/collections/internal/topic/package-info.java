/** The topic: one log of events, on one rank. */
package io.pgas.collections.internal.topic;
