/** Assembles a holder from its files, its clock, the protocol and consensus. */
package io.pgas.replication.internal.holder;
