/** The system calls that the JDK does not offer, and the shared files and futexes that are made of them. */
package io.pgas.internal.linux;
