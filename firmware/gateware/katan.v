// KATAN, unrolled (De Canniere, Dunkelman and Knezevic, CHES 2009).
// The block is L1 || L2, and key bit 0 is used first. X1 and Y1 are the top bits of L1 and L2.

module katan #(
    parameter STEPS = 1,  // per round
    parameter X1 = 12, X2 = 7, X3 = 8, X4 = 5, X5 = 3,
    parameter Y1 = 18, Y2 = 7, Y3 = 12, Y4 = 10, Y5 = 8, Y6 = 3
) (
    input  [79:0]      key,
    input  [X1+Y1+1:0] plaintext,
    output [X1+Y1+1:0] ciphertext
);
    localparam ROUNDS = 254;

    // The irregular update rule: one bit a round, from an 8-bit LFSR.
    function [ROUNDS-1:0] irregular(input [7:0] seed);
        integer n;
        begin
            irregular = seed;
            for (n = 8; n < ROUNDS; n = n + 1)
                irregular[n] = irregular[n-8] ^ irregular[n-7] ^ irregular[n-5] ^ irregular[n-3];
        end
    endfunction
    localparam [ROUNDS-1:0] IR = irregular(8'b01111111);

    // Unrolled, a shift register is the stream of the bits that enter it. Before step t, bit j of L1 is
    // l1[t + X1 - j]; likewise for L2.
    localparam LAST = ROUNDS * STEPS;
    wire k [0:2*ROUNDS-1];
    wire l1 [0:LAST+X1], l2 [0:LAST+Y1];

    genvar i;
    for (i = 0; i < 2 * ROUNDS; i = i + 1) begin : schedule
        if (i < 80) assign k[i] = key[i];
        else        assign k[i] = k[i-80] ^ k[i-61] ^ k[i-50] ^ k[i-13];
    end

    for (i = 0; i <= X1; i = i + 1) begin : l1_ends
        assign l1[X1-i] = plaintext[Y1+1+i];
        assign ciphertext[Y1+1+i] = l1[LAST+X1-i];
    end

    for (i = 0; i <= Y1; i = i + 1) begin : l2_ends
        assign l2[Y1-i] = plaintext[i];
        assign ciphertext[i] = l2[LAST+Y1-i];
    end

    for (i = 0; i < LAST; i = i + 1) begin : steps
        localparam ROUND = i / STEPS, A = i + X1, B = i + Y1;
        assign l2[B+1] = k[2*ROUND]   ^ l1[A-X1] ^ l1[A-X2] ^ (l1[A-X3] & l1[A-X4]) ^ (l1[A-X5] & IR[ROUND]);
        assign l1[A+1] = k[2*ROUND+1] ^ l2[B-Y1] ^ l2[B-Y2] ^ (l2[B-Y3] & l2[B-Y4]) ^ (l2[B-Y5] & l2[B-Y6]);
    end
endmodule

module katan32 (input [79:0] key, input [31:0] plaintext, output [31:0] ciphertext);
    katan #(
        .STEPS(1),
        .X1(12), .X2(7), .X3(8), .X4(5), .X5(3),
        .Y1(18), .Y2(7), .Y3(12), .Y4(10), .Y5(8), .Y6(3)
    ) core (key, plaintext, ciphertext);
endmodule

module katan64 (input [79:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    katan #(
        .STEPS(3),
        .X1(24), .X2(15), .X3(20), .X4(11), .X5(9),
        .Y1(38), .Y2(25), .Y3(33), .Y4(21), .Y5(14), .Y6(9)
    ) core (key, plaintext, ciphertext);
endmodule
